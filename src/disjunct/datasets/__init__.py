"""The bundled data sets, and folders laid out like them."""
