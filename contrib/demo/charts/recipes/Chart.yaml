apiVersion: v2
name: recipes
version: 1.0.0
