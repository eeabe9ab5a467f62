"""What every trained method shares: the round schedule, subsampling and the merge of replicas."""
