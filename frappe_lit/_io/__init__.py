"""Arguments and tables in; reports and the log out."""
