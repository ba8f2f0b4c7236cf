"""The report: one page that answers the question, with its tables and figures as files."""
