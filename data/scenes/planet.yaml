camera:
  position: [0, 0.7, 3.1]
  target: [0, 0, 0]
  up: [0, 1, 0]
  fov: 45
  near: 0.1
  far: 100
lights:
  - type: directional
    direction: [0.7, -0.4, -0.6]
    color: [1, 0.97, 0.9]
    intensity: 1.1
objects:
  - name: planet
    model: sphere.obj
    material:
      shader: blinn_phong
      diffuse_texture: planet-diffuse.jpg
      normal_texture: planet-normal.jpg
      specular_texture: planet-specular.png
    transform:
      position: [0, 0, 0]
      rotation: [0, 0, 0]
      scale: [1, 1, 1]
      animation:
        type: rotate_y
        speed: 30
