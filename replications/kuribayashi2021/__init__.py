"""Kuribayashi et al. (2021): does a better language model predict reading times better?"""
