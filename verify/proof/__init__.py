"""Proofs: a search that finds certificates, and a separate checker that replays them."""
