name: Eight bytes from an address that is a multiple of four
given: {gprs: {a0: 0x1004}}
assembly: ldi [a0, 0], ->a1
expect: {fault: {rule: scalar.alignment}}
---
name: A store just past the end of memory
options: {memory_bytes: 4096}
given: {gprs: {a0: 4096}}
assembly: sbi a1, [a0, 0]
expect: {fault: {rule: scalar.out-of-range}}
---
name: The PE's number, from where compilers look for it
assembly: |
  C.BSTART.SYS
  ssrget 0x802, ->a0
expect: {fault: {rule: system.register}}
---
name: A system call from ring 0
assembly: |
  C.BSTART.SYS
  acrc 1
expect: {fault: {rule: system.ring}}
---
name: A request that the host does not answer
given: {gprs: {a0: 2}}
assembly: |
  C.BSTART.SYS
  ssrset a0, 0x20     // CORE_STATE: ring 2
  acrc 0
expect: {fault: {rule: system.request}}
---
name: A return from a trap that was never taken
assembly: |
  C.BSTART.SYS
  acre 0
expect: {fault: {rule: system.no-trap}}
---
name: The target of a SYS block, which has none
assembly: |
  C.BSTART.SYS
  lsrget 1, ->a0
expect: {fault: {rule: system.local-register}}
---
name: An address of 49 bits
given: {gprs: {a0: 0x1000000000000}}
assembly: |
  C.BSTART.SYS
  tlb.iv a0
expect: {fault: {rule: system.tlb-address}}
---
name: An address space of 17 bits
given: {gprs: {a0: 0x10000}}
assembly: |
  C.BSTART.SYS
  tlb.ia a0
expect: {fault: {rule: system.tlb-space}}
---
name: An assertion that does not hold
assembly: |
  C.BSTART.SYS
  assert zero
expect: {fault: {rule: system.assert}}
---
name: A breakpoint
assembly: |
  C.BSTART.SYS
  ebreak 3
expect: {fault: {rule: system.breakpoint}}
