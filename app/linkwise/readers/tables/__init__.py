"""Files of records: CSV and JSON."""
