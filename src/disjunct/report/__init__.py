"""What people read: terminal tables, charts and HTML, all drawn from saved results alone."""
