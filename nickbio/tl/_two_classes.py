from ..differential._two_classes import two_class_test as two_class_test
