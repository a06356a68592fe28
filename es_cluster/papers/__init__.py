"""What is there to reproduce the published Query-Summarize method, and no default uses."""
