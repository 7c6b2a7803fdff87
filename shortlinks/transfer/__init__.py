"""Links from and to CSV files."""
