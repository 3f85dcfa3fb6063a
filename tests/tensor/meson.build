names = ['guide', 'tensor']
