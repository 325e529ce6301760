"""What a class shares on one server: the teacher, votes, exercises and the work that is handed in."""
