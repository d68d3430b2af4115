"""Tables, figures and sentences for a notebook to show."""
