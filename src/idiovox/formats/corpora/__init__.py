"""Corpora: manifests, Kaldi data directories and folders."""
