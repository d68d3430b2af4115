"""Result tables -> figures."""
