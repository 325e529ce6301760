"""Methods of which only the texts that go in and the vectors that come out can be seen."""
