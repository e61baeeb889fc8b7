"""Networks, as databases and programs export them."""
