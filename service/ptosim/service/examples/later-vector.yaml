name: the two B.IOR of TGPR2T, with a dimension between them
options: {isa: 0.58.6}
assembly: |
  BSTART.TEPL TGPR2T, U8
  B.IOR [a0, a1, a2]
  B.DIM 4, ->lb0
expect: {fault: {rule: header.scalar-pair}}
---
name: a reduction of a 4 KB tile
options: {isa: 0.58.6}
assembly: |
  TEXPANDS <Row=16, Col=64, FP32>, zero, ->t<4KB>
  TROWSUM <Row=16, Col=64, FP32>, t#1, ->t<128B>
expect: {fault: {rule: reduction.source-size}}
---
name: two blocks of rows in one CUBE_M32 tile
options: {isa: 0.58.6}
assembly: TEXPANDS <Row=64, Col=2, FP32, CUBE_M32>, zero, ->t<512B>
expect: {fault: {rule: operand.cube-rows}}
---
name: a predicate cell with too little room
options: {isa: 0.58.6}
assembly: |
  TEXPANDS <Row=32, Col=8, FP32, CUBE_M32>, zero, ->t<1KB>
  TCMPS <Row=32, Col=8, FP32>, t#1, zero, ->u<128B>
expect: {fault: {rule: predicate.size}}
---
name: a comparison of S32 that selects FP32
options: {isa: 0.58.6}
assembly: |
  TEXPANDS <Row=32, Col=4, S32, CUBE_M32>, zero, ->t<512B>
  TCMPS <Row=32, Col=4, S32>, t#1, zero, ->u<128B>
  TEXPANDS <Row=32, Col=4, FP32, CUBE_M32>, zero, ->t<512B>
  TSELS <Row=32, Col=4, FP32>, u#1, t#1, zero, ->t<512B>
expect: {fault: {rule: predicate.basis}}
---
name: a predicate cell that holds a 2
options: {isa: 0.58.6}
given:
  tiles:
    - {hand: u, storage_kind: PredicateCell, predicate_basis: FP32, layout: CUBE_M32, elements: [[1, 2]]}
assembly: |
  TEXPANDS <Row=1, Col=2, FP32, CUBE_M32>, zero, ->t<256B>
  TSELS <Row=1, Col=2, FP32>, u#1, t#1, zero, ->t<256B>
expect: {fault: {rule: predicate.cell-value}}
---
name: four columns of CUBE_M32 compared into one GPR
options: {isa: 0.58.6}
assembly: |
  TEXPANDS <Row=32, Col=4, FP32, CUBE_M32>, zero, ->t<512B>
  BSTART.TEPL TCMPS, FP32
  B.DIM 4, ->lb0
  B.DIM 32, ->lb1
  B.IOT t#1, mask=1111, last
  B.IOR [zero], ->a0
  BSTOP
expect: {fault: {rule: predicate.gpr-shape}}
---
name: elements of 24 bits
options: {isa: 0.59.0}
given:
  tiles:
    - {data_type: S32, values: [1, 2]}
instruction: {op: TLEA, operands: {destination0: t#1, source0: t#1, scalar0: 24}}
expect: {fault: {rule: tlea.element-bits}}
---
name: a column that starts in the middle of an element
options: {isa: 0.59.0}
assembly: |
  TEXPANDS <Row=32, Col=2, BF16, CUBE_M32>, zero, ->t<128B>
  TROWEXPAND <Row=32, Col=2, BF16, CUBE_M32, rmode1>, t#1, ->t<128B>
expect: {fault: {rule: expansion.byte-offset}}
---
name: an execution mask on a RowMajor tile
options: {isa: 0.59.0}
assembly: |
  BSTART.TEPL TEXPANDS, FP32
  B.IOT mask=1111, last, ->t<128B>
  B.IOR [a0, a1], [], ExecMaskPresent
  BSTOP
expect: {fault: {rule: mask.controls}}
---
name: a merge into an empty hand
options: {isa: 0.59.0}
assembly: |
  BSTART.TEPL TEXPANDS, FP32
  B.DATR CUBE_M32, Null
  B.IOT mask=1111, last, ->t<128B>
  B.IOR [a0, a1], [], ExecMaskPresent
  BSTOP
expect: {fault: {rule: mask.merge-base}}
