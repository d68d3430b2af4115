"""Result tables -> sentences. Each number and verdict in them is computed."""
