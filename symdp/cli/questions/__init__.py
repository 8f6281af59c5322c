"""The commands that ask a question about a model or some episodes, in a file for each subject."""
