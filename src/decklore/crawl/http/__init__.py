"""Sends HTTP requests politely: it obeys robots.txt, paces each host and stops when refused."""
