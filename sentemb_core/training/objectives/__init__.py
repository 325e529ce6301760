"""What a method can be trained to do. An objective's own layers are dropped when training ends."""
