"""Fine-tunes a pretrained model on a user's pairs, triplets or labels, and scores it before and after."""
