"""What goes where on the HTML pages, and their templates."""
