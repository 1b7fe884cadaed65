"""Large sections that could load on demand."""
