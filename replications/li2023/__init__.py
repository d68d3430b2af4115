"""Li, Peng, Hsu and Chersoni (2023): eye movements in reading Mandarin and Cantonese."""
