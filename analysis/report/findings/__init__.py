"""Result tables -> sentences. Every number and verdict in a report's prose comes from here."""
