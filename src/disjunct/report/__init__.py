"""What people read: terminal tables, charts and HTML, all drawn from saved results alone.

Nothing is measured here, so a page can be drawn again from a file, and cannot disagree with the
terminal. A `TextTable` serves both. A page is one file that works offline, and escapes users' text.
"""
