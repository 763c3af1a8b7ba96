"""What the papers' tables and figures need beyond the cells' scores."""
