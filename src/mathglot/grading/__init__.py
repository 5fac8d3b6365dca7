"""The one path from a reply to a verdict, for runs, the server and rescoring."""
