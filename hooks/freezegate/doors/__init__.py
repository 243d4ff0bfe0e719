"""Each door finds the target and the head, and makes a Proposal of them."""
