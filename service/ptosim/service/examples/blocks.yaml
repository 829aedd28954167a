name: A condition in a block that does not branch
assembly: |
  C.BSTART.STD
  setc.eq a0, a1
expect: {fault: {rule: block.condition}}
---
name: A target for a SYS block, which never branches
assembly: |
  C.BSTART.SYS
  c.setc.tgt a0
expect: {fault: {rule: block.target}}
---
name: A system register read in a STD block, as compilers do
assembly: |
  C.BSTART.STD
  ssrget 0x26, ->a0
expect: {fault: {rule: block.system}}
---
name: The block's address, asked for outside any block
assembly: lsrget 0, ->a0
expect: {fault: {rule: block.needed}}
---
name: An IND block with no block before it
assembly: |
  C.BSTART.STD IND
  c.setc.tgt a0
expect: {fault: {rule: block.indirect}}
---
name: An IND block that is never told where to go
options: {allow: [indirect]}
assembly: |
  C.BSTART.STD IND
  C.BSTOP
expect: {fault: {rule: block.no-target}}
---
name: A jump to an odd address
given: {gprs: {a0: 0x1001}}
assembly: jr a0, 0
expect: {fault: {rule: block.odd-target}}
---
name: A block that goes on after its system call
options: {allow: []}
launch: {pes: 1}
assembly: |
  C.BSTART.SYS
  addi zero, 172, ->x1
  acrc 1
  addi a0, 1, ->a0
expect: {fault: {rule: block.after-request}}
---
name: A dimension after a scalar instruction, in a program that is fetched
assembly: |
  BSTART.TLOAD FP32
  addtpc 0, ->a0
  C.B.DIMI 8, ->lb0
expect: {fault: {rule: header.after-body}}
---
name: A jump past the end of memory
options: {memory_bytes: 0x80000000}
given: {gprs: {a0: 0x80000000}}
assembly: jr a0, 0
expect: {fault: {rule: fetch.out-of-range}}
---
name: A listing whose B.IOT has the code of an older revision
launch: {pes: 1}
assembly: |
  10000: 00011181  BSTART.TLSU TLOAD, FP64
  10004: 0007e013  B.IOT mask=1111, last, ->t<128B>
expect: {fault: {rule: fetch.other-revision}}
---
name: Three registers in a frame of sixteen bytes
assembly: FENTRY [ra ~ s1], sp!, 16
expect: {fault: {rule: frame.size}}
---
name: A copy on to its own source
given: {gprs: {a0: 0x1008, a1: 0x1000, a2: 64}}
assembly: MCOPY [a0, a1, a2]
expect: {fault: {rule: template.range}}
---
name: A queue both suspended and restored
assembly: .half 0x000e, 0x007d, 0x0c01
expect: {fault: {rule: queue.flags}}
