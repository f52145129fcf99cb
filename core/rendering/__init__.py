"""Shop mannequins and garments drawn from code: the sample catalog, and labelled pictures to train on."""
