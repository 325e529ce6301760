"""The parts of a class that several pages use: the teacher's role, news of a vote, joining and handing in."""
