"""The Dyck horizon: the size at which a model gets half the items right."""
