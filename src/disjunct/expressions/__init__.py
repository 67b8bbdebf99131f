"""The scalar SQL that users write: checked, written out again, and computed."""
