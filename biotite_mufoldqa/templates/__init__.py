"""Templates, their ranking, the database and the searches."""
