"""The frozen data that every layer hands on, with the errors and the expression grammar."""
