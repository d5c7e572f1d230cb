"""Reply to answer. A reader never sees the target, never raises, and takes time linear in the reply."""
