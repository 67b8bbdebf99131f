"""Over-sampling, under-sampling and cleaning, each keeping every row's origin."""
