name: a gather with no stride
options: {isa: 0.58.6}
given:
  tiles:
    - {data_type: U32, values: [0, 4, 8, 12]}
assembly: MGATHER <Row=1, Col=4, FP32>, t#1, [a0], ->t<128B>
expect: {fault: {rule: indexed.stride}}
---
name: a mask of all ones in each byte
options: {isa: 0.58.7}
given:
  tiles:
    - {data_type: U32, values: [0, 4]}
    - {data_type: U8, values: [255, 0]}
assembly: MGATHER.MASK <Row=1, Col=2, FP32>, t#2, t#1, [a0], ->t<128B>
expect: {fault: {rule: indexed.mask-value}}
---
name: an atomic with a B.IOT for each source
options: {isa: 0.58.6}
given:
  tiles:
    - {data_type: U32, values: [0]}
assembly: |
  BSTART.MSCATTER.ADD U32
  B.DIM 1, ->lb0
  B.IOT t#1, mask=1111
  B.IOT t#1, mask=1111, last
  B.IOR [a0]
expect: {fault: {rule: atomic.binding-count}}
---
name: TIMG2COL from memory, in the direct form
options: {isa: 0.58.6}
given:
  tiles:
    - {data_type: FP32, values: [0]}
instruction: {op: TIMG2COL, operands: {destination0: "t#1"}}
expect: {fault: {rule: timg2col.direct}}
---
name: weights whose shape leaves out the kernel
options: {isa: 0.58.7}
given:
  gprs: {a1: 0x40008}
assembly: |
  BSTART.TLSU TLOAD, FP32
  B.DATR OHWI2NK, DTYPE_NONE, Zero
  B.DIM 8, ->lb0
  B.DIM 4, ->lb1
  B.DIM 8, ->lb2
  B.IOR [a0, a1, a2]
  B.IOS mask=1000, ->S0<128B>
expect: {fault: {rule: window.parameters}}
---
name: four rows of weights with two output channels
options: {isa: 0.58.7}
given:
  gprs: {a1: 0x010100020008}
assembly: |
  BSTART.TLSU TLOAD, FP32
  B.DATR OHWI2NK, DTYPE_NONE, Zero
  B.DIM 8, ->lb0
  B.DIM 4, ->lb1
  B.DIM 8, ->lb2
  B.IOR [a0, a1, a2]
  B.IOS mask=1000, ->S0<128B>
expect: {fault: {rule: window.crop}}
---
name: eight rows of weights in room for four
options: {isa: 0.58.7}
given:
  gprs: {a1: 0x010100080008}
assembly: |
  BSTART.TLSU TLOAD, FP32
  B.DATR OHWI2NK, DTYPE_NONE, Zero
  B.DIM 8, ->lb0
  B.DIM 8, ->lb1
  B.DIM 8, ->lb2
  B.IOR [a0, a1, a2]
  B.IOS mask=1000, ->S0<128B>
expect: {fault: {rule: window.size}}
---
name: an image whose address each PE has moved on
options: {isa: 0.58.6}
given:
  gprs: {a0: [0, 32, 64, 96], a1: 0x0101000800010001, a2: 0x1042100000000}
assembly: |
  BSTART.TIMG2COL FP32
  B.DATR ND2M16, DTYPE_NONE, Zero
  B.DIM 8, ->lb0
  B.DIM 1, ->lb1
  B.DIM 8, ->lb2
  B.IOR [a0]
  B.IOR [a1, a2, a3]
  B.IOT mask=1111, last, ->t<512B>
expect: {fault: {rule: window.pes-disagree}}
---
name: weights for two PEs, the first of which is also LAST
options: {isa: 0.58.7}
given:
  gprs: {a1: 0x010100080008}
assembly: |
  BSTART.TLSU TLOAD, FP32
  B.DATR OHWI2NK, DTYPE_NONE, Zero
  B.DIM 8, ->lb0
  B.DIM 8, ->lb1
  B.DIM 8, ->lb2
  B.IOR [a0, a1, a2]
  B.IOS mask=1100, ->S0<256B>
  B.ASSEMBLE 1, 1, zero, 0, 1
expect: {fault: {rule: window.assemble}}
---
name: weights for two PEs, in a parent with room for one's rows
options: {isa: 0.58.7}
given:
  gprs: {a1: 0x010100080008}
assembly: |
  BSTART.TLSU TLOAD, FP32
  B.DATR OHWI2NK, DTYPE_NONE, Zero
  B.DIM 8, ->lb0
  B.DIM 8, ->lb1
  B.DIM 8, ->lb2
  B.IOR [a0, a1, a2]
  B.IOS mask=1100, ->S0<128B>
  B.ASSEMBLE 1, 0, zero, 0, 1
expect: {fault: {rule: window.writers}}
---
name: a scale rounded upward
options: {isa: 0.58.7}
given:
  tiles:
    - {data_type: FP16, values: [1, 3], capacity_bytes: 256}
assembly: TCVT <Row=1, Col=2, FP16, E6M2, RTP>, t#1, ->t<128B>
expect: {fault: {rule: tcvt.rounding}}
---
name: counting in twos
options: {isa: 0.58.7}
given:
  gprs: {a1: 2}
assembly: |
  BSTART.TEPL TCI, U32
  B.DATR CUBE_M32, DTYPE_NONE, Zero
  B.DIM 2, ->lb0
  B.IOR [a0, a1]
  B.IOT mask=1111, last, ->t<256B>
expect: {fault: {rule: tci.steps}}
---
name: counting in cells with no start and no steps
options: {isa: 0.58.7}
assembly: |
  BSTART.TEPL TCI, U32
  B.DATR CUBE_M32, DTYPE_NONE, Zero
  B.DIM 2, ->lb0
  B.IOT mask=1111, last, ->t<256B>
expect: {fault: {rule: tci.no-steps}}
---
name: rows of two words packed with rows of one
options: {isa: 0.58.7}
given:
  tiles:
    - {data_type: U32, layout: CUBE_M16, values: [1, 2]}
    - {data_type: U16, layout: CUBE_M16, values: [1, 2]}
  gprs: {a0: 0x0101}
assembly: TPACK <U32>, t#2, t#1, a0, ->t<128B>
expect: {fault: {rule: cells.word-count}}
---
name: the upper half of a word that holds one U16
options: {isa: 0.58.7}
given:
  tiles:
    - {data_type: U16, layout: CUBE_M16, values: [1]}
  gprs: {a0: 0x0202}
assembly: TUNPACK <U32>, t#1, a0, ->t<128B>
expect: {fault: {rule: cells.field-undefined}}
---
name: controls with a spare cell
options: {isa: 0.58.7}
given:
  tiles:
    - {data_type: U32, layout: CUBE_M32, values: [7]}
    - {data_type: U32, layout: CUBE_M32, values: [0], columns: 2}
assembly: TSHUF <U32>, t#2, t#1, a0, ->t<128B>
expect: {fault: {rule: cells.cell-count}}
