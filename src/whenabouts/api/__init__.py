"""What `import whenabouts` offers."""
