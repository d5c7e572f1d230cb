"""Written walks of the stack, which a trace shows and a reply to a completion may hold. This folder is no kind."""
