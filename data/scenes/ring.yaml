camera:
  position: [0, 0.7, 2.8]
  target: [0, 0, 0]
ambient: 0.2
lights:
  - type: directional
    direction: [0.5, -0.6, -0.6]
objects:
  - name: ring
    model: ring.obj
    material:
      color: [1, 0.62, 0.15]
    transform:
      rotation: [60, 0, 0]
      animation: {type: rotate_y, speed: 60}
