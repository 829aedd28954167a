name: a B.ASSEMBLE with no size
options: {isa: 0.58.7}
assembly: |
  BSTART.TEPL TEXPANDS, U8
  B.IOT mask=1111, last, ->t<256B>
  B.ASSEMBLE 1, 0, zero, 0, 0
expect: {fault: {rule: modifier.writer-size}}
---
name: a later writer with a destination of its own
options: {isa: 0.58.7}
assembly: |
  BSTART.TEPL TEXPANDS, U8
  B.IOT mask=1111, last, ->t<128B>
  B.ASSEMBLE 0, 1, zero, 1, 1
expect: {fault: {rule: modifier.parent-reference}}
---
name: a later writer that names a finished tile
options: {isa: 0.58.7}
assembly: |
  TEXPANDS <Row=2, Col=128, U8>, zero, ->t<256B>
  BSTART.TEPL TEXPANDS, U8
  B.DIM 128, ->lb0
  B.IOT t#1, mask=1111, last
  B.ASSEMBLE 0, 1, zero, 1, 1
expect: {fault: {rule: assemble.parent-closed}}
---
name: a CUBE writer of one cell, with a size of two
options: {isa: 0.58.7}
assembly: |
  BSTART.TEPL TEXPANDS, FP32
  B.DATR CUBE_M32
  B.DIM 32, ->lb1
  B.IOT mask=1111, last, ->t<512B>
  B.ASSEMBLE 1, 0, zero, 0, 2
expect: {fault: {rule: assemble.cube-writer}}
---
name: a parent that is named as a last use
options: {isa: 0.59.0}
assembly: |
  BSTART.TEPL TEXPANDS, U8
  B.IOT t#1, mask=1111, last
  B.ASSEMBLE 0, 1, zero, 1, 1
expect: {fault: {rule: modifier.parent-last-use}}
---
name: a second read of a source without .reuse
options: {isa: 0.59.0}
assembly: |
  TEXPANDS <Row=4, Col=8, FP32>, zero, ->t<128B>
  TABS <Row=4, Col=8, FP32>, t#1, ->u<128B>
  TNEG <Row=4, Col=8, FP32>, t#1, ->u<128B>
expect: {fault: {rule: source.freed}}
---
name: the accumulator's cache hint on a product that has none
options: {isa: 0.58.6}
assembly: TMATMUL <M=1, N=1, K=1, FP16, Min>, t#2, t#1, ->u<512B>
given:
  tiles:
    - {hand: t, data_type: FP16, layout: CUBE_M16, elements: [[1]]}
    - {hand: t, data_type: FP16, layout: CUBE_N8, elements: [[1]]}
expect: {fault: {rule: cctrl.hint}}
---
name: a ReLU on a raw accumulator
options: {isa: 0.58.6}
assembly: TMATMUL <M=1, N=1, K=1, FP16, Max, PostMode=1>, t#2, t#1, ->u<512B>
given:
  tiles:
    - {hand: t, data_type: FP16, layout: CUBE_M16, elements: [[1]]}
    - {hand: t, data_type: FP16, layout: CUBE_N8, elements: [[1]]}
expect: {fault: {rule: cctrl.raw-output}}
---
name: an odd K with a Shared matrix of four-bit elements
options: {isa: 0.59.0}
assembly: |
  TLOAD <Row=2, Col=4, ValidCol=3, S4X2, PE0>, [zero], ->S0<128B>
  TLOAD <Row=2, Col=4, ValidCol=3, S4X2, PE0>, [zero], ->S1<128B>
  TMATMUL <M=2, N=2, K=3, S4X2>, S0, S1, ->t<128B>
expect: {fault: {rule: cooperative.packed-pairs}}
---
name: a barrier that shares its block
options: {isa: 0.59.0}
assembly: |
  BSTART.SYS
  fence.i
  sync.core
  BSTOP
expect: {fault: {rule: system.sync-block}}
