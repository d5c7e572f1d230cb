"""What copes with providers: what is sent, refusals, endings and retries."""
