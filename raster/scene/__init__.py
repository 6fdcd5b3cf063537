"""Scene values: meshes, materials, lights and cameras."""
