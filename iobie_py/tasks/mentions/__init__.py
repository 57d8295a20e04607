"""Mentions: proposed by token CRFs and rules, then selected and typed."""
