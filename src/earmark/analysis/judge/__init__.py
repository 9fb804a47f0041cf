"""What a judge's verdicts show, and how far it can be trusted."""
