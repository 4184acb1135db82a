// What we know of a driver and Vulkan does not say: TRAIT(name, the name by which a caller gives it).
// clang-format off

// Faults, each of which turns a workaround on.
TRAIT(loses_loop_values,        "FAULT_losesLoopValues")        // later rounds of a loop change the values of the lanes that have left it
TRAIT(waits_at_lesser_barriers, "FAULT_waitsAtLesserBarriers")  // a subgroup's barrier, and a workgroup's memory barrier, wait for the workgroup
TRAIT(misreads_workgroup_ids,   "FAULT_misreadsWorkgroupIds")   // full subgroups are rejected for a workgroup whose size is given by ids
TRAIT(misrounds_doubles,        "FAULT_misroundsDoubles")       // RoundEven, Floor, Ceil and Trunc are wrong for large doubles
TRAIT(splits_half_fma,          "FAULT_splitsHalfFma")          // even where Host::fuses_fma is true
TRAIT(cannot_measure_arrayed_buffers, "FAULT_cannotMeasureArrayedBuffers")  // OpArrayLength crashes on an element of a descriptor array
TRAIT(loads_for_idle_lanes,     "FAULT_loadsForIdleLanes")      // a load from a device address that all lanes share is done even if none of them runs it
TRAIT(splits_robust_loads,      "FAULT_splitsRobustLoads")      // with robustness, a vector is loaded from a storage buffer word by word

// Virtues, each of which spares an emulation.
TRAIT(flushes_denormals,        "TRAIT_flushesDenormals")       // those of 32-bit arithmetic, in a module without any denormal mode
TRAIT(orders_zeros,             "TRAIT_ordersZeros")            // a minimum or a maximum takes -0 to be less than +0
TRAIT(checks_uniform_buffers,   "TRAIT_checksUniformBuffers")   // a read past the bound range gives zeros, though nothing is enabled
TRAIT(interpolates_differences, "TRAIT_interpolatesDifferences")  // a varying that is equal at all vertices has exactly that value
TRAIT(fuses_double_fma,         "TRAIT_fusesDoubleFma")         // even where Host::fuses_fma is false
