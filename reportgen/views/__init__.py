"""One module per view, each turning results into tables and charts."""
