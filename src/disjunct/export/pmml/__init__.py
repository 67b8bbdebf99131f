"""A scorecard or an alert list as PMML 4.4.

`fields` declares the inputs and derives clean values from them, with `expressions` to translate
nodes. `scorecard` and `alerts` write the model over those fields, and `document` joins the parts.
"""
