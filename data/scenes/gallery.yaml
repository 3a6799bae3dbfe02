camera:
  position: [0, 2.2, 5.2]
  target: [0, 0.5, 0]
background: [0.04, 0.05, 0.09]
ambient: 0.15
lights:
  - type: directional
    direction: [0.5, -0.7, -0.5]
    intensity: 0.75
  - type: point
    position: [2, 1.5, 1.5]
    color: [1, 0.7, 0.4]
    intensity: 0.5
objects:
  - name: floor
    model: floor.obj
    material:
      diffuse_texture: tiles-diffuse.png
      normal_texture: tiles-normal.png
    transform: {scale: 2.2, rotation: [0, 25, 0]}
  - name: planet
    model: sphere.obj
    material:
      diffuse_texture: planet-diffuse.jpg
      normal_texture: planet-normal.jpg
      specular_texture: planet-specular.png
    transform:
      position: [-0.75, 0.85, 0]
      scale: 0.85
      animation: {type: rotate_y, speed: 30}
  - name: ring
    model: ring.obj
    material: {color: [1, 0.62, 0.15], specular: 0.9, shininess: 80}
    transform:
      scale: 0.7
      animation:
        type: keyframes
        keys:
          - {time: 0, position: [1, 0.7, 0.5], rotation: [60, 0, 20]}
          - {time: 2, position: [1, 1.4, 0.5]}
          - {time: 4, position: [1, 0.7, 0.5], rotation: [420, 0, 20]}
