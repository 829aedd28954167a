name: memory.unwritten-read
given:
  gprs: {a0: 0x1000, a1: 16}
  memory: [{address: 0x1000, data_type: FP32, values: [1, 2, 3, 4]}]
assembly: |
  TLOAD <Row=2, Col=4, FP32>, [a0, a1], ->t<128B>  // only one row is given
expect:
  tiles: [{tile: t#1, values: [[1, 2, 3, 4], [0, 0, 0, 0]]}]
  warnings: [{id: memory.unwritten-read, line: 1}]
---
name: memory.stray-store
given:
  gprs: {a0: 0x1000, a1: 16}
  tiles: [{data_type: FP32, values: [[1, 2, 3, 4], [5, 6, 7, 8]]}]
assembly: |
  TSTORE <Row=2, Col=4, FP32>, t#1, [a0, a1]  // the output has only one row
expect:
  memory: [{address: 0x1000, data_type: FP32, values: [1, 2, 3, 4]}]
  warnings: [{id: memory.stray-store, line: 1}]
---
name: memory.rows-overlap
given:
  gprs: {a0: 0x1000, a1: 4}  # a row has 4 elements, but 16 bytes
  tiles: [{data_type: FP32, values: [[1, 2, 3, 4], [5, 6, 7, 8]]}]
assembly: |
  TSTORE <Row=2, Col=4, FP32>, t#1, [a0, a1]
expect:
  memory: [{address: 0x1000, data_type: FP32, values: [1, 5, 6, 7, 8]}]
  warnings: [{id: memory.rows-overlap, line: 1}]
---
name: memory.race
pe: all
given:
  gprs: {a0: 0x1000, a1: 16, a2: [0, 4, 8, 12]}  # every PE has the same address
assembly: |
  TCI <Row=1, Col=4, U32>, a2, ->t<128B>
  TSTORE <Row=1, Col=4, U32>, t#1, [a0, a1]
expect:
  memory: [{address: 0x1000, data_type: U32, values: [12, 13, 14, 15]}]
  warnings: [{id: memory.race, line: 2}]
---
name: tile.unread
given:
  tiles: [{data_type: FP32, values: [1, 2, 3, 4]}]
assembly: |
  TMUL <Row=1, Col=4, FP32>, t#1, t#1, ->t<128B>
  TNEG <Row=1, Col=4, FP32>, t#2, ->t<128B>  // the squares are t#1
expect:
  tiles: [{tile: t#1, values: [-1, -2, -3, -4]}]
  warnings: [{id: tile.unread, line: 1}]
---
name: header.ignored
given:
  gprs: {a0: 0x1000, a1: 16}
  tiles: [{data_type: FP32, values: [1, 2, 3, 4]}]
assembly: |
  TSTORE <Row=1, Col=4, FP16>, t#1, [a0, a1]  // this converts nothing
expect:
  memory: [{address: 0x1000, data_type: FP32, values: [1, 2, 3, 4]}]
  warnings: [{id: header.ignored, line: 1}]
---
name: host.missing-file
launch: {pes: 1}
given:
  gprs: {a1: path, x1: 56}  # openat
assembly: |
  BSTART.SYS
  acrc 1
  .data
  path: .asciz "input.bin"
expect:
  warnings: [{id: host.missing-file, line: 2}]
---
name: host.unknown-call
launch: {pes: 1}
given:
  gprs: {x1: 999}
assembly: |
  BSTART.SYS
  acrc 1
expect:
  warnings: [{id: host.unknown-call, line: 2}]
